"""Emoji, emoticons and chat's shorthand. They carry much of a channel's mood, and public sets have few."""

import random

from upstander.classifiers.text.normalise import normalise

_SIGNS = {
    "negative": "😡 😠 🤬 😤 😒 🙄 😞 😔 😟 😕 🙁 ☹ 😣 😖 😫 😩 😢 😭 😥 😰 😨 😓 😿 💔 👎 🖕 🤮 🤢 💩 "
    "🤡 🤦 😾 :( :-( =( >:( ffs smh fml stfu gtfo wtf cringe sadge noob noobs trash tilted toxic",
    "neutral": "🤔 👀 😐 😶 🤷 📌 📅 📢 🔔 ⏰ ➡ ❓ 🎮 afk brb fyi btw omw ok okay k lfg eta",
    "positive": "😀 😃 😄 😁 😆 😊 🙂 ☺ 😍 🥰 😘 🤗 🤩 🥳 😎 😂 🤣 😇 😻 ❤ 🧡 💛 💚 💙 💜 💕 💖 👍 👏 🙌 "
    "💪 👌 🎉 🔥 ✨ 💯 🏆 :) :-) =) :d ;) <3 xd gg wp ggwp gj glhf ty tysm thx tq pog poggers gz grats",
}


def signed(text: str, mood: str, chance: random.Random) -> tuple[str, str]:
    """A sign, alone or after the text, and the mood of the result. A neutral text takes on its sign's."""
    felt = chance.choice(list(_SIGNS)) if mood == "neutral" else mood
    signs = " ".join([chance.choice(_SIGNS[felt].split())] * chance.choice((1, 1, 2, 3)))
    return normalise(signs if chance.random() < 0.3 else f"{text} {signs}"), felt
