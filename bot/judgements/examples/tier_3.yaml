# Model-written and model-labelled. `has` and `lacks` hold patterns that are sought in the JSON of the field.
- expect: {name: emoji, is_new: false, strength: 0}
  cases:
    - {sentence: stop using emoji, behavior: emoji, traits: [[emoji, Uses emoji., 0.7]]}
- expect: {name: sarcasm, is_new: false, strength: {has: ["^0\\.[1-6]"]}}
  cases:
    - {sentence: a bit less sarcasm please, behavior: sarcasm, traits: [[sarcasm, Is sarcastic., 0.7]]}
- expect: {description: {has: [pirate]}, is_new: true, strength: {has: ["^(1|0\\.[5-9])"]}}
  cases:
    - {sentence: speak like a pirate, behavior: pirate speech, traits: [[polite, Is polite., 0.7]]}
- expect: {description: {has: [pun]}, is_new: true, strength: {has: ["^0\\.[2-5]"]}}
  cases:
    - {sentence: make a pun now and then, behavior: puns, traits: []}
- expect: {description: {has: [rhym]}, is_new: true, strength: 1}
  cases:
    - {sentence: always answer in rhyme, behavior: rhyming, traits: []}
