"""Errors, digests, identities, atomic files, and the queries of feature steps."""
