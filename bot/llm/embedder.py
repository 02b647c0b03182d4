"""Local sentence embeddings."""


class Embedder:
    def __init__(self, model: str) -> None:
        self.model = model
