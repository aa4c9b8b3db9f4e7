"""Development tools: refresh, preview and drive the notebooks."""
