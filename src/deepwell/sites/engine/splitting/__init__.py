"""Asks for a query in parts where the site will not give it whole."""
