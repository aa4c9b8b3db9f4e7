"""Non-commutative term rewriting, which finds proofs."""
