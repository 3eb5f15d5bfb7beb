"""The constraints and costs of the grammar's productions, one module for each kind of pattern."""
