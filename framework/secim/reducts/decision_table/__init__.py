"""A table as symbols, with the classes that its columns must tell apart."""
