# yaml-language-server: $schema=schemas/thermal.json
# Thermal profiles: how fast a persona warms to a room, and how warm it must be to speak unasked.
# To change one or add your own, write a thermal.yaml in DATA_DIR. What it leaves out comes from here.
# A room takes the first profile with one of its room_words in its name, and otherwise chat.

chat:
  heat_rate: 0.15            # added by the persona's own post, and lost when the gate passes it over
  decay_rate: 0.001          # lost each second
  ambient_absorption: 0.03   # added by a person's message; up to three times this in a slow room
  mention_boost: 0.4         # added instead by a message that names the persona
  activation_threshold: 0.6  # below this it never speaks unprompted

game:
  heat_rate: 0.25
  decay_rate: 0.0005
  ambient_absorption: 0.05
  mention_boost: 0.6
  activation_threshold: 0.5
  room_words: [game, games, gaming, rp, roleplay, rpg, dnd, campaign, quest]

code:
  heat_rate: 0.08
  decay_rate: 0.0002
  ambient_absorption: 0.01
  mention_boost: 0.3
  activation_threshold: 0.7
  room_words: [code, coding, dev, programming, review, reviews, bugs]

academy:
  heat_rate: 0.12
  decay_rate: 0.0008
  ambient_absorption: 0.02
  mention_boost: 0.35
  activation_threshold: 0.65
  room_words: [academy, study, homework, class, classroom, learning, lessons]
