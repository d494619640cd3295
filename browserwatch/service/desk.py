"""All that can be asked of the service by someone with an account."""

from browserwatch.service.accounts import Accounts
from browserwatch.service.allowances import Allowances
from browserwatch.service.drafts import Drafts
from browserwatch.service.monitors import Monitors
from browserwatch.service.overview import Overview
from browserwatch.service.receivers import Receivers
from browserwatch.service.running import Service
from browserwatch.service.snapshots import Snapshots
from browserwatch.service.users import Users


class Desk:
    def __init__(self, service: Service) -> None:
        allowances = Allowances(service)
        self.service = service
        self.accounts = Accounts(service.database, service.clock)
        self.users = Users(service, self.accounts)
        self.monitors = Monitors(service, allowances)
        self.drafts = Drafts(service, self.monitors, allowances)
        self.overview = Overview(service)
        self.snapshots = Snapshots(service)
        self.receivers = Receivers(service, allowances)
