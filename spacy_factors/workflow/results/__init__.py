"""What a finished run says about its model."""
