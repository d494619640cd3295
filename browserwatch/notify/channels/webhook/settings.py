"""The settings of a webhook receiver."""

from browserwatch.model.fields import HttpUrl, Model


class Webhook(Model):
    url: HttpUrl
