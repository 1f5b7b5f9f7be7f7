"""What an app declares, as the lint checks see it: its pages, links, requests, routes and schemas."""
