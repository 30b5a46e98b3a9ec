"""Word that a session's cookie has ended, on its way from one gateway to all of them."""

from typing import Literal

from pydantic import BaseModel, Field

SIGN_OUTS = "\x01sign-outs"
"""It stands in for a cast's name in the logs. No cast's name can hold a control character."""


class SignOut(BaseModel, frozen=True):
    """It holds neither the cookie nor its token's secret. One that is sent again changes nothing."""

    v: Literal[1] = 1
    type: Literal["sign_out"] = "sign_out"
    token: str = Field(max_length=200, pattern=r"^[^\x00-\x1f]*$", description="The token's name.")
    digest: str = Field(pattern="^[0-9a-f]{64}$", description="The cookie's SHA-256.")
    until: int = Field(ge=0, lt=2**63, description="The Unix time at which the cookie would have ended by itself.")

    @property
    def cast_name(self) -> str:
        return SIGN_OUTS

    def to_json(self) -> str:
        return self.model_dump_json()
