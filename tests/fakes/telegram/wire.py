"""What the parts of the fake share: ids, refusals and UTF-16 lengths."""

import itertools

PERMISSIONS = (
    *(f"can_send_{kind}" for kind in ("messages", "audios", "documents", "photos", "videos", "polls")),
    *(f"can_send_{kind}" for kind in ("video_notes", "voice_notes", "other_messages")),
    *("can_add_web_page_previews", "can_react_to_messages", "can_edit_tag", "can_change_info"),
    *("can_invite_users", "can_pin_messages", "can_manage_topics"),
)
RIGHTS = (
    *("can_manage_chat", "can_delete_messages", "can_manage_video_chats", "can_restrict_members"),
    *("can_promote_members", "can_change_info", "can_invite_users"),
    *("can_post_stories", "can_edit_stories", "can_delete_stories"),
)

# Past 32 bits, as new accounts' are.
next_id = itertools.count(7_000_000_001).__next__


class RefusalError(Exception):
    def __init__(self, status, description, **parameters):
        super().__init__(description)
        kind = {400: "Bad Request: ", 403: "Forbidden: ", 409: "Conflict: "}.get(status, "")
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": kind + description}
        if parameters:
            self.body["parameters"] = parameters


class InvalidError(RefusalError):
    """A request that no correct bot makes."""

    def __init__(self, fault):
        super().__init__(400, fault)


def require(kept, fault):
    if not kept:
        raise InvalidError(fault)


def units(text):
    return len(text.encode("utf-16-le", "replace")) // 2
