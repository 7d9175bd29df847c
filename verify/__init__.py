"""One file a claim. `refparse verify` runs them."""
