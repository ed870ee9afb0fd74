"""Whether a patch behaves as the developers' fix does, on generated inputs. The repair itself never uses this."""
