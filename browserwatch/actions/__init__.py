"""All that can be asked of the service by someone with an account."""

from browserwatch.accounts.auth import Accounts
from browserwatch.actions.allowances import Allowances
from browserwatch.actions.drafts import Drafts
from browserwatch.actions.monitors import Monitors
from browserwatch.actions.overview import Overview
from browserwatch.actions.receivers import Receivers
from browserwatch.actions.snapshots import Snapshots
from browserwatch.actions.users import Users
from browserwatch.service.service import Service


class Actions:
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
