import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.jvm_marker"]

SHARED_CACHE = Path(__file__).parent.parent / ".cache"
OF_THE_PRODUCT = ("PRACREPAIR_", "NEO4J_", "LANGSMITH_", "LANGCHAIN_")
OF_PROVIDERS = ("OPENAI_", "AZURE_OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_", "GROQ_")
OF_PROVIDERS += ("DEEPSEEK_", "OPENROUTER_", "NVIDIA_")

# A shell starts background jobs with Ctrl-C ignored, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def pracrepair_home(tmp_path_factory):
    """A home of its own for each session. Only our jars and downloads, which are keyed by content, are kept."""
    home = tmp_path_factory.mktemp("home")
    for kept in ("tools", "downloads"):
        (SHARED_CACHE / kept).mkdir(parents=True, exist_ok=True)
        (home / kept).symlink_to(SHARED_CACHE / kept, target_is_directory=True)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(OF_THE_PRODUCT + OF_PROVIDERS):
                patch.delenv(name)
        patch.setenv("PRACREPAIR_HOME", str(home))
        yield home
