"""Does the app open? It is mounted in Chromium, with no network, and watched for nine seconds."""

from refine_replay.verify.render.renderer import Renderer
from refine_replay.verify.render.renders import Renders
from refine_replay.verify.render.result import PageError, Render

__all__ = ["PageError", "Render", "Renderer", "Renders"]
