"""A job on one design, with all that it left on auto filled in, apart from the layout."""

from dataclasses import dataclass
from math import log2

from fabric.jobs.gpu_job import check_job_size, largest_job, node_of
from fabric.jobs.training.gpus import Gpu, gpu_catalogue, variants_of
from fabric.jobs.training.job import TrainingJob
from fabric.jobs.training.transformer import Transformer
from fabric.model.errors import FabricError, quote
from fabric.model.sizing import Sizing


@dataclass(frozen=True)
class Setting:
    """A job with its autos filled in. `domain_gpus` are the GPUs of a node, or of a larger NVLink domain."""

    job: TrainingJob
    model: Transformer
    gpu: Gpu
    gpus: int
    domain_gpus: int
    sequence: int
    global_batch: int

    @property
    def precision(self) -> str:
        return self.job.precision if self.gpu.fp8_tflop_s else "bf16"

    @property
    def step_tokens(self) -> int:
        return self.sequence * self.global_batch

    def on(self, gpus: int) -> "Setting":
        """The same job on another number of GPUs."""
        return _setting(self.job, self.gpu, gpus, self.domain_gpus)


def setting_for(sizing: Sizing, job: TrainingJob) -> Setting:
    node = node_of(sizing)
    gpus = job.gpus or largest_job(sizing)
    check_job_size(sizing, gpus)
    name = job.gpu if job.gpu in variants_of(node.gpu_model) else node.gpu_model
    if name is None or name not in gpu_catalogue():
        raise FabricError(
            f"The speed of the GPU in {quote(node.name)} is unknown. Set the job's gpu to the nearest of "
            f"{', '.join(gpu_catalogue())}."
        )
    return _setting(job, gpu_catalogue()[name], gpus, node.domain_gpus or node.gpu_count)


def _setting(job: TrainingJob, gpu: Gpu, gpus: int, domain_gpus: int) -> Setting:
    model = job.transformer
    sequence = job.sequence or model.sequence
    batch = job.global_batch or _suited_batch(job, gpus, model.global_batch * model.sequence / sequence)
    return Setting(job, model, gpu, gpus, domain_gpus, sequence, batch)


def _suited_batch(job: TrainingJob, gpus: int, usual: float) -> int:
    """The GPU count, doubled or halved to come nearest the usual batch, so that most layouts divide it."""
    least = gpus // (gpus & -gpus)
    if job.tensor and job.pipeline:
        least = max(1, gpus // (job.tensor * job.pipeline * (job.context or 1)))
    least *= job.micro_batch or 1
    return least << max(0, round(log2(usual / least)))
