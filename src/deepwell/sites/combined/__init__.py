"""Many saved sites asked as one: matching their conditions and columns, and querying them."""
