"""A page as a value, and the HTTP client and the browser that produce one."""
