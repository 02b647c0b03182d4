"""Which facts about somebody reach the prompt, when there is no room for them all."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.llm.embedder import Embedder
from bot.memory.search.vectors import Vectors
from bot.store.kinds import Fact

WEIGHTS = {"trivia": 0.0, "notable": 0.3, "vital": 1.0}
# A fact that no model has weighed is as vital as it is like the nearest of these.
VITAL = (
    "Has a severe allergy.",
    "Has a medical condition and takes medication for it.",
    "Has a disability.",
    "Cannot eat or drink certain things.",
    "Is sober, and recovering from an addiction.",
    "Wants to be called by a different name.",
    "Goes by these pronouns.",
    "Is grieving, since a loved one died.",
    "Has a phobia, and does not want it mentioned.",
    "Is a minor, under eighteen years old.",
)
UNLIKE, ALIKE = 0.2, 0.4  # the cosines between which that weight rises from none to all


@dataclass
class FactRanking:
    vectors: Vectors
    embedder: Embedder

    async def best_first(self, facts: Sequence[Fact], message: str) -> list[Fact]:
        """By importance plus relevance to the message. Equals keep their order."""
        scores = {fact.id: WEIGHTS[fact.importance or "notable"] for fact in facts}
        stored = await self.vectors.of(scores) if self.embedder.is_ready else {}
        if stored and (probes := await self.embedder.promptly([message, *VITAL])) is not None:
            import numpy as np  # the embedder has loaded it

            unweighed = {fact.id for fact in facts if not fact.importance}
            for fact_id, packed in stored.items():
                vector = np.frombuffer(packed, np.int8).astype(np.float32)
                relevance, *likenesses = probes @ vector / np.linalg.norm(vector)
                if fact_id in unweighed:
                    scores[fact_id] = float(np.interp(max(likenesses), (UNLIKE, ALIKE), (0, 1)))
                scores[fact_id] += 2 * relevance
        return sorted(facts, key=lambda fact: -scores[fact.id])
