# Model-written and model-labelled. `has` and `lacks` hold patterns that are sought in the JSON of the field.
- expect: {evidence: {has: [emoji], lacks: [weather]}}
  cases: ["Lovely weather today. Please use more emoji"]
- expect: {evidence: {has: [stop apologising]}}
  cases: ["Rook, stop apologising all the time"]
- expect: {evidence: {has: [shorter]}}
  cases: ["could you keep your answers shorter?"]
- expect: {evidence: {has: [förmlich]}}
  cases: ["Rook, sei bitte weniger förmlich"]
- expect: {evidence: ""}
  cases: ["*slams the table* Stop lying to me, wizard!", "my teacher told me to speak up more"]
