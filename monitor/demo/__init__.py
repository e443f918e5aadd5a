"""Pure: made-up multilingual traffic with a planted regression."""
