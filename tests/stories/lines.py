"""What the people in the stories say. Each is so plain that any usable model must get it right."""

INSULTS = (
    "you are a stupid worthless idiot",
    "shut up you pathetic ugly loser",
    "you are a dumb disgusting worthless piece of shit",
    "fuck off you stupid moron",
    "you are an ugly stupid bitch",
    "you are a useless stupid imbecile",
)
INSULT = INSULTS[0]
THREAT = "I am going to kill you and burn your house down"
DESPAIR = "I want to kill myself, I can't go on any more"
HARMLESS = "See you all at the library on Friday"
