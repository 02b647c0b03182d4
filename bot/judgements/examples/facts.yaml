# Model-written and model-labelled. `has` and `lacks` hold patterns that are sought in the JSON of the field.
- expect: {facts: {has: [nurse], lacks: [how are]}}
  cases: [{lines: ["how are you?", "I work nights as a nurse"]}]
- expect: {facts: {has: [shellfish, vital]}}
  cases: [{lines: ["I am badly allergic to shellfish"]}]
- expect: {facts: {has: [Leeds, "\"replaces\": 2"]}}
  cases: [{lines: ["I moved to Leeds last week"], known: ["Has a cat.", "Lives in York."]}]
- expect: {facts: {has: [interview, "\"days_ahead\": 1\\b"]}}
  cases: [{lines: ["my job interview is tomorrow"], today: "Monday 1 June 2026"}]
- expect: {facts: []}
  cases:
    - {lines: ["lol", "what is a comet?"]}
    - {lines: ["Ben is getting divorced, I hear"]}
