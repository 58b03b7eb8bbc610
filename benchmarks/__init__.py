"""Speed against peers, and the papers' experiments."""
