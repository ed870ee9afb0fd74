"""Whether a patch behaves as the developers' fix does, on generated inputs. The repair itself never uses this."""

from pracrepair.eval.judge.comparison import Comparison, compare_with_fix

__all__ = ["Comparison", "compare_with_fix"]
