"""Where collected contexts are kept."""
