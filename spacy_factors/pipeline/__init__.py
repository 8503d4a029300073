"""What spaCy loads: the registered architectures, the two factories and the component."""
