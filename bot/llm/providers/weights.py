"""Finding an embedded model's files: a folder, the Hugging Face cache, or a download."""

import threading
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import httpx2
import structlog
from huggingface_hub import snapshot_download
from huggingface_hub.utils.tqdm import tqdm

from bot.errors import ConfigError

log = structlog.get_logger()

# Repositories often hold the same weights in several more formats.
_NEEDED = ["config.json", "generation_config.json", "tokenizer*.json", "chat_template.*", "model*.safetensors*"]


def find_weights(name: str, stop: threading.Event) -> Path:
    """The folder that holds the model. Blocks while it downloads, until `stop` is set."""
    folder = Path(name).expanduser()
    if not (folder.is_dir() or folder.is_absolute() or name.startswith(".")):
        folder = _cached(name) or _download(name, stop)
    if not _is_whole(folder):
        raise ConfigError(
            f"local:{name} is not a model that can be embedded: {folder} should hold config.json, tokenizer.json and "
            ".safetensors weights. Check CHAT_MODEL and UTILITY_MODEL. For a GGUF file, use Ollama or llama.cpp."
        )
    return folder


def _is_whole(folder: Path) -> bool:
    return all(any(folder.glob(pattern)) for pattern in ("config.json", "tokenizer.json", "*.safetensors"))


def _cached(repo: str) -> Path | None:
    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(repo, allow_patterns=_NEEDED, local_files_only=True))
        if _is_whole(folder):
            return folder
    return None


def _download(repo: str, stop: threading.Event) -> Path:
    bars = ExitStack()  # the library leaves its bars open, and the next line would run into them

    class Bar(tqdm):
        """Of the library's three bars, show the one that counts bytes on disk."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            if options.get("name") != "huggingface_hub.snapshot_download":
                options["disable"] = True
            shape = f"Downloading {repo} {{percentage:3.0f}}% {{bar}} {{n_fmt}}B of {{total_fmt}}B"
            options |= {"bar_format": shape, "leave": False}
            super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]
            bars.callback(self.close)

        def update(self, n: float | None = 1) -> None:
            if stop.is_set():
                raise CancelledError  # the only way into the library's threads, which would hold up the exit
            super().update(n)

    log.info("model.downloading", repo=repo)
    try:
        with bars:
            return Path(snapshot_download(repo, allow_patterns=_NEEDED, tqdm_class=Bar))
    except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:
        raise ConfigError(
            f"The embedded model {repo} could not be downloaded from Hugging Face ({type(error).__name__}). "
            "Check its name, the network and the free disk space. Or set OPENAI_API_KEY or ANTHROPIC_API_KEY to use a "
            "hosted model, or CHAT_MODEL=local:FOLDER to use a copy on disk."
        ) from error
