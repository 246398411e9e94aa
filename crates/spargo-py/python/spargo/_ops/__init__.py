"""Functions on storage and on native matrices, of which the public classes are made."""
