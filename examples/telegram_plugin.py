"""A python-telegram-bot application with a command of its own, and Upstander added to it.

Run it with your bot's token in TELEGRAM_TOKEN.
"""

import os

from telegram import Update
from telegram.ext import Application, CommandHandler

from upstander.plugins.telegram import attach


async def about(update: Update, context):
    await update.effective_message.reply_text("We play on Fridays at eight.")


root = os.environ.get("TELEGRAM_API_URL", "https://api.telegram.org")
builder = Application.builder().token(os.environ["TELEGRAM_TOKEN"])
application = builder.base_url(f"{root}/bot").base_file_url(f"{root}/file/bot").build()
application.add_handler(CommandHandler("help", about))
attach(application)

if __name__ == "__main__":
    application.run_polling(allowed_updates=Update.ALL_TYPES)
