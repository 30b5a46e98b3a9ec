"""The dashboard's static files, served by the gateway."""
