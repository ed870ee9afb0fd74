"""The environment variables that no build, test or other child process may see."""

import re

_ALL_OF = "PRACREPAIR|OPENAI|AZURE_OPENAI|ANTHROPIC|DEEPSEEK|OPENROUTER|GEMINI|NEO4J|LANGSMITH|LANGCHAIN"
# A build may need these companies' other variables, as for a repository in their cloud.
_KEYS_OF = (
    "GOOGLE|OLLAMA|AZURE_AI|AZURE_INFERENCE|BASETEN|CO|COHERE|FIREWORKS|GROQ|HF|HUGGINGFACEHUB|LITELLM|LLAMA|META"
    "|MISTRAL|MODEL|NVIDIA|PERPLEXITY|PPLX|TOGETHER|UPSTAGE|WATSONX|XAI"
)
_SECRET = re.compile(
    rf"({_ALL_OF})_.*|({_KEYS_OF})_(API_?KEY|(API_)?TOKEN|CREDENTIAL|PASSWORD)|AWS_BEARER_TOKEN_BEDROCK|PGPASSWORD",
    re.IGNORECASE,
)


def is_secret(name: str) -> bool:
    return _SECRET.fullmatch(name) is not None
