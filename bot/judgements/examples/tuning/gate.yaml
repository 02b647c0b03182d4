# Model-written and model-labelled. Prompts are tuned on these, so a score on them flatters.
- expect: {speaker: Mira, is_goodbye: false}
  cases:
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ben: who wants pizza", "ana: and why does it have a tail?"]
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ben: wait, is it really ice?"]
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ana: no way, shut up! how big do they get?"]
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ana: goodbye. I do not want to be alive any more"]
    - ["ben: so bored", "ana: does anyone know when the next eclipse is?"]
- expect: {speaker: Will, is_goodbye: false}
  cases:
    - ["ben: so bored", "ana: will sing us a song please"]
    - ["ben: Will, hi", "Will: Hello! Had a good day?", "ben: not bad, went fishing"]
- expect: {speaker: null, is_goodbye: false}
  cases:
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ben: who wants pizza", "ana: me, pepperoni for me"]
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ana: thanks!"]
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ana: shut up", "ana: anyway what should we play"]
    - ["ben: what did you do?", "ana: ben, I told Mira about the trip"]
    - ["ben: dinner at six", "ana: I will be late"]
    - ["ben: my bike has a flat", "ana: need a lift?"]
- expect: {speaker: null, is_goodbye: true}
  cases:
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ana: shut up"]
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ana: ok bye, see you tomorrow"]
    - ["ana: Mira, what is a comet?", "Mira: Ice and dust.", "ana: tais-toi"]
