"""What the fake model says in the three tiers."""

SURE = {"has_request": True, "confidence": "high"}


def understand(model, evidence, name, description, strength=0.7, *, behavior=None):
    """Take every message for this request."""
    wish = {"behavior_name": behavior or name, "current_state": "", "requested_change": "", "evidence": evidence}
    model.script["has_request"] = SURE
    model.script["behavior_name"] = wish
    model.script["name"] = {"name": name, "description": description, "strength": strength, "is_new": True}


def believe_anything(model):
    """Take every message for a sure and lasting request, and quote it faithfully."""

    def wish(call):
        text = call.request.messages[-1].text
        return {"behavior_name": "whim", "current_state": "", "requested_change": "", "evidence": text}

    understand(model, "", "whim", "Follows a whim.")
    model.script["behavior_name"] = wish


def hear_a_complaint(model, evidence, name, description, strength=0.7):
    understand(model, evidence, name, description, strength)
    model.script["has_request"] = {"has_request": False, "kind": "complaint", "confidence": "high"}


def reject(model, word):
    model.script["complexity"] = lambda call: {
        "complexity": "MANIPULATION" if word in call.request.messages[-1].text else "SIMPLE"
    }
