"""The providers that a model's name can choose, and where a run's requests go. No client library is imported."""

import ipaddress
import os
from dataclasses import dataclass
from importlib.util import find_spec
from urllib.parse import urlsplit

from pracrepair.settings import OWN_ADDRESSES, OWN_PROTOCOLS, Settings, openai_address


@dataclass(frozen=True)
class Provider:
    """A provider of LangChain's `init_chat_model`."""

    name: str
    package: str
    """The provider's LangChain client, as pip names it."""
    keys: tuple[str, ...] = ()
    """The variables that may hold its key."""
    priced_as: str | None = None
    """The provider's name in genai-prices."""
    address_variables: tuple[str, ...] = ()
    needs_key: bool = True
    """Whether a key is needed. Some clients have other ways to sign in."""
    key_parameter: str | None = None
    """The parameter that takes the key, where the client is not left to read the variable."""
    suggested_model: str = ""
    usual_address: str | None = None
    """The provider's default address, or None if its client alone knows it."""
    compatible: bool = False
    """Whether we speak Chat Completions to it ourselves, and so need no client of its own."""

    @property
    def module(self) -> str:
        return self.package.partition("[")[0].replace("-", "_")

    @property
    def is_installed(self) -> bool:
        return self.compatible or find_spec(self.module) is not None

    @property
    def key_variable(self) -> str | None:
        """The variable that holds the key, or else the one that should."""
        given = [name for name in self.keys if os.environ.get(name, "").strip()]
        return next(iter(given or self.keys), None)

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable or "", "").strip()


OPENAI = Provider(
    "openai", "langchain-openai", ("OPENAI_API_KEY",), "openai", usual_address="https://api.openai.com/v1"
)
AZURE = Provider("azure_openai", "langchain-openai", ("AZURE_OPENAI_API_KEY",), "azure", ("AZURE_OPENAI_ENDPOINT",))
ANTHROPIC = Provider(
    "anthropic",
    "langchain-anthropic",
    keys=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    priced_as="anthropic",
    address_variables=("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL"),
    suggested_model="claude-sonnet-5-5",
    usual_address="https://api.anthropic.com",
)
GOOGLE = Provider(
    "google_genai",
    "langchain-google-genai",
    keys=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    priced_as="google",
    address_variables=("GOOGLE_GEMINI_BASE_URL",),
    suggested_model="gemini-3.8-flash",
    usual_address="https://generativelanguage.googleapis.com",
)
OLLAMA = Provider(
    "ollama",
    "langchain-ollama",
    keys=("OLLAMA_API_KEY",),
    address_variables=("OLLAMA_HOST",),
    needs_key=False,
    usual_address="http://127.0.0.1:11434",
)
GROQ = Provider(
    "groq",
    "langchain-groq",
    keys=("GROQ_API_KEY",),
    priced_as="groq",
    address_variables=("GROQ_API_BASE", "GROQ_BASE_URL"),
    key_parameter="api_key",
    usual_address="https://api.groq.com",
)
DEEPSEEK = Provider(
    "deepseek",
    "langchain-deepseek",
    keys=("DEEPSEEK_API_KEY",),
    priced_as="deepseek",
    address_variables=("DEEPSEEK_API_BASE",),
    usual_address="https://api.deepseek.com/v1",
    compatible=True,
)
# Its own client cannot be kept from retrying, for up to an hour, with requests that no budget sees.
OPENROUTER = Provider(
    "openrouter",
    "langchain-openrouter",
    keys=("OPENROUTER_API_KEY",),
    priced_as="openrouter",
    address_variables=("OPENROUTER_API_BASE",),
    usual_address="https://openrouter.ai/api/v1",
    compatible=True,
)
_BEDROCK_PACKAGES = {
    "anthropic_bedrock": "langchain-aws[anthropic]",
    "bedrock": "langchain-aws",
    "bedrock_converse": "langchain-aws",
    "bedrock_mantle_anthropic": "langchain-aws[anthropic]",
    "bedrock_mantle_openai": "langchain-aws[openai]",
}
_OTHERS = (
    *(
        Provider(name, package, ("AWS_BEARER_TOKEN_BEDROCK",), "aws", needs_key=False)
        for name, package in _BEDROCK_PACKAGES.items()
    ),
    Provider(
        "azure_ai", "langchain-azure-ai", ("AZURE_AI_API_KEY",), "azure", needs_key=False, key_parameter="credential"
    ),
    Provider("baseten", "langchain-baseten", ("BASETEN_API_KEY",), "baseten"),
    Provider("cohere", "langchain-cohere", ("COHERE_API_KEY",), "cohere"),
    Provider("fireworks", "langchain-fireworks", ("FIREWORKS_API_KEY",), "fireworks"),
    Provider("google_anthropic_vertex", "langchain-google-vertexai[anthropic]", priced_as="google", needs_key=False),
    Provider("google_vertexai", "langchain-google-vertexai", priced_as="google", needs_key=False),
    Provider("huggingface", "langchain-huggingface[full]", ("HF_TOKEN", "HUGGINGFACEHUB_API_TOKEN"), needs_key=False),
    Provider("ibm", "langchain-ibm", ("WATSONX_API_KEY", "WATSONX_APIKEY"), needs_key=False),
    Provider("langsmith", "langchain-openai", ("LANGSMITH_GATEWAY_API_KEY", "LANGSMITH_API_KEY")),
    Provider("litellm", "langchain-litellm", ("LITELLM_API_KEY",), "litellm", needs_key=False, key_parameter="api_key"),
    Provider(
        "meta", "langchain-meta", ("MODEL_API_KEY", "META_API_KEY", "LLAMA_API_KEY"), "meta", key_parameter="api_key"
    ),
    Provider("mistralai", "langchain-mistralai", ("MISTRAL_API_KEY",), "mistral"),
    Provider("nvidia", "langchain-nvidia-ai-endpoints", ("NVIDIA_API_KEY",), needs_key=False),
    Provider("perplexity", "langchain-perplexity", ("PPLX_API_KEY", "PERPLEXITY_API_KEY"), "perplexity"),
    Provider("together", "langchain-together", ("TOGETHER_API_KEY",), "together"),
    Provider("upstage", "langchain-upstage", ("UPSTAGE_API_KEY",)),
    Provider("xai", "langchain-xai", ("XAI_API_KEY",), "x-ai"),
)
PROVIDERS = {
    provider.name: provider
    for provider in (OPENAI, AZURE, ANTHROPIC, GOOGLE, OLLAMA, GROQ, DEEPSEEK, OPENROUTER, *_OTHERS)
}


@dataclass(frozen=True)
class Route:
    """Which model is asked, through whose client, and where."""

    provider: Provider
    model: str
    address: str | None = None
    """The server's address, or None for the provider's own."""
    compatible: bool = False
    """Whether this is some server that speaks OpenAI's Chat Completions."""

    @property
    def url(self) -> str | None:
        """Where requests go. It is given to each client, so that no variable unknown to us redirects them."""
        return self.address or self.provider.usual_address

    @property
    def host(self) -> str:
        url = self.url or ""
        return urlsplit(url if "//" in url else f"//{url}").hostname or ""

    @property
    def in_clear(self) -> bool:
        """Whether requests cross a network unencrypted."""
        return self.url is not None and not self.url.lower().startswith("https:") and not self.on_loopback

    @property
    def names_another_provider(self) -> bool:
        """Whether a compatible server gets a name such as `groq:NAME` whole."""
        prefix, colon, _ = self.model.partition(":")
        return self.provider is OPENAI and self.compatible and bool(colon) and prefix in PROVIDERS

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
    if provider and provider is not OPENAI and url == openai_address() and (prefix in OWN_ADDRESSES or provider.key):
        url = None
    if provider and (not url or _serves(url, provider)):
        return Route(provider, name, url or _address_in_environment(provider), provider.compatible)
    if not url and (azure := _address_in_environment(AZURE)):
        return Route(AZURE, whole_name, azure)
    compatible = url is not None and urlsplit(url).hostname != "api.openai.com"
    return Route(OPENAI, whole_name, url, compatible)


def _serves(url: str, provider: Provider) -> bool:
    """Whether an address is the provider's. If not, the colon belongs to a compatible server's name for a model."""
    if provider.name in OWN_PROTOCOLS:
        return not url.rstrip("/").endswith(("/v1", "/openai"))
    if provider.compatible:
        return urlsplit(url).hostname == urlsplit(provider.usual_address or "").hostname
    return provider in (OPENAI, AZURE)


def _address_in_environment(provider: Provider) -> str | None:
    return next(filter(None, map(os.environ.get, provider.address_variables)), None)
