"""The ways to get a query's pages: by plain HTTP, in the browser, or from the site's own API."""
