"""Does the app open? It is mounted in Chromium, with no network, and watched for nine seconds."""

from refine_replay.runtime.render.renderer import Renderer
from refine_replay.runtime.render.renders import Renders
from refine_replay.runtime.render.result import PageError, Render

__all__ = ["PageError", "Render", "Renderer", "Renders"]
