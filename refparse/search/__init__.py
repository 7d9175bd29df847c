"""How actions are chosen: Algorithm 3, Eq. 12 and the beams. It takes a policy, and knows no network."""
