"""What Python users and the command line both call. `ccfbench.__all__` lists what is public."""

from ccfbench.api.checking import check as check
from ccfbench.api.models import fit as fit
from ccfbench.api.models import predict as predict
from ccfbench.api.reproducing import reproduce as reproduce
from ccfbench.api.results import Results as Results
from ccfbench.api.results import compare as compare
from ccfbench.api.results import load as load
from ccfbench.api.running import run as run
from ccfbench.base.errors import NotApplicable as NotApplicable
from ccfbench.base.errors import UserError as UserError
from ccfbench.plan.grid import Grid as Grid
