"""Finding, writing and locking files, whatever they hold."""
