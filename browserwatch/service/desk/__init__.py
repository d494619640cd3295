"""All that can be asked of the service by someone with an account."""

from browserwatch.service.desk.accounts import Accounts
from browserwatch.service.desk.allowances import Allowances
from browserwatch.service.desk.drafts import Drafts
from browserwatch.service.desk.monitors import Monitors
from browserwatch.service.desk.overview import Overview
from browserwatch.service.desk.receivers import Receivers
from browserwatch.service.desk.snapshots import Snapshots
from browserwatch.service.desk.users import Users
from browserwatch.service.running import Service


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
