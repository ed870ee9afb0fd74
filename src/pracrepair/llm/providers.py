"""The providers that a model's name can choose, and where a run's requests go. No client library is imported."""

import ipaddress
import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from pracrepair.settings import OWN_PROTOCOLS, Settings


@dataclass(frozen=True)
class Provider:
    """A provider of LangChain's `init_chat_model`."""

    name: str
    package: str
    keys: tuple[str, ...] = ()
    """The variables of which one must hold a key. Empty if the client has other ways to sign in."""
    priced_as: str | None = None
    """Its name in genai-prices."""
    address_variables: tuple[str, ...] = ()
    suggested_model: str = ""

    @property
    def module(self) -> str:
        return self.package.replace("-", "_")

    @property
    def extra(self) -> str:
        return self.name.replace("_", "-")


OPENAI = Provider("openai", "langchain-openai", ("OPENAI_API_KEY",), "openai")
AZURE = Provider("azure_openai", "langchain-openai", ("AZURE_OPENAI_API_KEY",), "azure", ("AZURE_OPENAI_ENDPOINT",))
ANTHROPIC = Provider(
    "anthropic",
    "langchain-anthropic",
    keys=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    priced_as="anthropic",
    address_variables=("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL"),
    suggested_model="claude-sonnet-5-5",
)
GOOGLE = Provider(
    "google_genai",
    "langchain-google-genai",
    keys=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    priced_as="google",
    address_variables=("GOOGLE_GEMINI_BASE_URL",),
    suggested_model="gemini-3.8-flash",
)
OLLAMA = Provider("ollama", "langchain-ollama", address_variables=("OLLAMA_HOST",))
_OTHERS = (
    Provider("anthropic_bedrock", "langchain-aws", priced_as="aws"),
    Provider("azure_ai", "langchain-azure-ai", priced_as="azure"),
    Provider("baseten", "langchain-baseten", ("BASETEN_API_KEY",), "baseten"),
    Provider("bedrock", "langchain-aws", priced_as="aws"),
    Provider("bedrock_converse", "langchain-aws", priced_as="aws"),
    Provider("bedrock_mantle_anthropic", "langchain-aws", priced_as="aws"),
    Provider("bedrock_mantle_openai", "langchain-aws", priced_as="aws"),
    Provider("cohere", "langchain-cohere", ("COHERE_API_KEY",), "cohere"),
    Provider("deepseek", "langchain-deepseek", ("DEEPSEEK_API_KEY",), "deepseek"),
    Provider("fireworks", "langchain-fireworks", ("FIREWORKS_API_KEY",), "fireworks"),
    Provider("google_anthropic_vertex", "langchain-google-vertexai", priced_as="google"),
    Provider("google_vertexai", "langchain-google-vertexai", priced_as="google"),
    Provider("groq", "langchain-groq", ("GROQ_API_KEY",), "groq"),
    Provider("huggingface", "langchain-huggingface"),
    Provider("ibm", "langchain-ibm"),
    Provider("langsmith", "langchain-openai"),
    Provider("litellm", "langchain-litellm", priced_as="litellm"),
    Provider("meta", "langchain-meta", priced_as="meta"),
    Provider("mistralai", "langchain-mistralai", ("MISTRAL_API_KEY",), "mistral"),
    Provider("nvidia", "langchain-nvidia-ai-endpoints"),
    Provider("openrouter", "langchain-openrouter", ("OPENROUTER_API_KEY",), "openrouter"),
    Provider("perplexity", "langchain-perplexity", ("PPLX_API_KEY", "PERPLEXITY_API_KEY"), "perplexity"),
    Provider("together", "langchain-together", ("TOGETHER_API_KEY",), "together"),
    Provider("upstage", "langchain-upstage", ("UPSTAGE_API_KEY",)),
    Provider("xai", "langchain-xai", ("XAI_API_KEY",), "x-ai"),
)
PROVIDERS = {provider.name: provider for provider in (OPENAI, AZURE, ANTHROPIC, GOOGLE, OLLAMA, *_OTHERS)}


@dataclass(frozen=True)
class Route:
    """Which model is asked, through whose client, and where."""

    provider: Provider
    model: str
    address: str | None = None
    """None for the provider's own."""
    compatible: bool = False
    """Whether this is some server that speaks OpenAI's Chat Completions."""

    @property
    def host(self) -> str:
        address = self.address or ""
        return urlsplit(address if "//" in address else f"//{address}").hostname or ""

    @property
    def on_loopback(self) -> bool:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host.rpartition(".")[2] == "localhost"
        return address.is_loopback or address.is_unspecified


def route_of(settings: Settings) -> Route:
    whole_name, url = settings.model or "", settings.base_url
    prefix, _, name = whole_name.partition(":")
    provider = PROVIDERS.get(prefix) if name else None
    if provider and prefix in OWN_PROTOCOLS and url == os.environ.get("OPENAI_BASE_URL"):
        url = None
    if provider and (not url or _serves(url, provider)):
        return Route(provider, name, url or _address_in_environment(provider))
    if not url and (azure := _address_in_environment(AZURE)):
        return Route(AZURE, whole_name, azure)
    compatible = url is not None and urlsplit(url).hostname != "api.openai.com"
    return Route(OPENAI, whole_name, url, compatible)


def _serves(url: str, provider: Provider) -> bool:
    """Whether an address is the provider's. If not, the colon belongs to a compatible server's name for a model."""
    if provider.name in OWN_PROTOCOLS:
        return not url.rstrip("/").endswith(("/v1", "/openai"))
    return provider in (OPENAI, AZURE)


def _address_in_environment(provider: Provider) -> str | None:
    return next(filter(None, map(os.environ.get, provider.address_variables)), None)
