"""An address that the user gave, split into its public part and its credentials."""

from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from deepwell.credentials.parameters import parameters_in, without_parameters, without_user
from deepwell.credentials.randomness import is_opaque
from deepwell.credentials.recognition import is_address_secret


class StartAddress(NamedTuple):
    """An address that the user gave, with its credentials told apart."""

    url: str
    """What is asked for: the address with its tokens, but no user name."""
    public: str
    user: str
    tokens: dict[str, str]

    @classmethod
    def of(cls, address: str) -> Self:
        user = urlsplit(address).username or ""
        url = without_user(address, count=1) if user else address
        tokens = dict(pair for pair in parameters_in(url) if is_address_secret(*pair))
        return cls(url, without_parameters(url, is_address_secret), user, tokens)

    @property
    def credential_names(self) -> tuple[str, ...]:
        return ("user name", *self.tokens) if self.user else tuple(self.tokens)

    @property
    def secrets(self) -> list[str]:
        """The values of the tokens, and the user name if that is a key and no person's name."""
        values, user = list(self.tokens.values()), unquote(self.user)
        return [*values, user] if is_opaque(user) else values
