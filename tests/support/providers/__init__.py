"""Loopback imitations of model providers. Each refuses what its provider refuses, and keeps a bill."""

from tests.support.providers.anthropic import Anthropic
from tests.support.providers.compatible import DeepSeek, GeminiCompatible, Groq, OpenRouter, OpenRouterByName
from tests.support.providers.gemini import Gemini
from tests.support.providers.ollama import Ollama
from tests.support.providers.openai import Azure, OpenAI

EVERY_PROVIDER = (
    OpenAI,
    Azure,
    Anthropic,
    Gemini,
    Ollama,
    Groq,
    GeminiCompatible,
    OpenRouter,
    OpenRouterByName,
    DeepSeek,
)
