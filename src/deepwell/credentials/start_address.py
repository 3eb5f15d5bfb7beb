"""An address that the user gave, split into its public part and its credentials."""

from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from deepwell.credentials.parameters import (
    parameters_in,
    with_values_replaced,
    without_parameters,
    without_user,
)
from deepwell.credentials.randomness import is_opaque
from deepwell.credentials.recognition import is_address_secret, is_token
from deepwell.credentials.redaction import is_placeholder, placeholder_for


class StartAddress(NamedTuple):
    """An address that the user gave, with its credentials told apart."""

    url: str
    """What is asked for: the address with its tokens, but no user name."""
    public: str
    """The address without its tokens, and with a placeholder for each value that may be a key.

    Such a value may instead be the id of a list, and two lists must not share an address.
    """
    user: str
    tokens: dict[str, str]

    @classmethod
    def of(cls, address: str) -> Self:
        user = urlsplit(address).username or ""
        url = without_user(address, count=1) if user else address
        tokens = dict(pair for pair in parameters_in(url) if _is_secret(*pair))
        tokenless = without_parameters(url, is_token)
        public = with_values_replaced(tokenless, _is_secret, placeholder_for)
        return cls(url, public, user, tokens)

    @property
    def credential_names(self) -> tuple[str, ...]:
        return ("user name", *self.tokens) if self.user else tuple(self.tokens)

    @property
    def secrets(self) -> list[str]:
        """The values of the tokens, and the user name if that is a key and no person's name."""
        values, user = list(self.tokens.values()), unquote(self.user)
        return [*values, user] if is_opaque(user) else values


def _is_secret(name: str, value: str) -> bool:
    return is_address_secret(name, value) and not is_placeholder(value)
