"""The nodes, tasks, CPUs and GPUs that a request's options add up to."""

from dataclasses import dataclass

from fabric.jobs.limits import MAX_NODES
from fabric.jobs.slurm.request import Request
from fabric.model.numbers import ceil_div
from fabric.model.units import count


class Refused(Exception):
    """Slurm would refuse the job at submission. The message says why."""


@dataclass(frozen=True)
class GpuDemand:
    """The GPUs of one type. Only `total` is summed across nodes. Zero means not set."""

    gpu_type: str
    total: int
    per_node: int
    per_task: int
    per_socket: int


@dataclass(frozen=True, kw_only=True)
class Demand:
    gpus: tuple[GpuDemand, ...]
    nodes: int
    most_nodes: int
    tasks: int
    """Zero where the count follows from the nodes or GPUs given."""
    least_tasks_per_node: int
    most_tasks_per_node: int
    tasks_per_gpu: int
    cpus_per_task: int
    cpus_per_gpu: int
    sockets: int
    exclusive: bool
    names_one_node: bool
    """Whether -N or -n itself limits the job to one node. Such a job pays no heed to blocks."""
    segment: int
    """Zero where the job is one piece."""

    def least_gpus(self, gpus: GpuDemand) -> int:
        """What a node must have of this type to be of any use."""
        return max(gpus.per_node, gpus.per_task * self.least_tasks_per_node, 1)

    @property
    def least_cpus(self) -> int:
        by_gpu = self.cpus_per_gpu * sum(map(self.least_gpus, self.gpus))
        return max(self.least_tasks_per_node * self.cpus_per_task, by_gpu)

    @property
    def gpu_count(self) -> int:
        return sum(gpus.total or gpus.per_node * self.nodes for gpus in self.gpus)

    @property
    def cpus(self) -> int:
        tasks = self.tasks or self.nodes * self.least_tasks_per_node
        return max(tasks * self.cpus_per_task, self.gpu_count * self.cpus_per_gpu)


def demand_of(request: Request) -> Demand:
    """Add up a request's options, or raise Refused where they contradict each other."""
    _check_combination(request)
    tasks = _task_count(request)
    gpus = _gpu_demands(request, tasks)
    nodes, most_nodes = _node_counts(request, gpus, tasks)
    if tasks and request.ntasks_per_node and tasks > most_nodes * request.ntasks_per_node:
        raise Refused(
            f"{count(tasks, 'task')} do not fit on {count(most_nodes, 'node')} at {request.ntasks_per_node:,} each."
        )
    segment = request.segment if request.segment < nodes else 0
    if segment and nodes % segment:
        raise Refused(f"--segment={segment} does not divide the job's {nodes:,} nodes. Ask for a multiple of it.")
    cpus_per_task = request.cpus_per_task or 1
    # Beside --ntasks, --ntasks-per-node is only an upper limit.
    is_exact = not tasks or tasks == most_nodes * request.ntasks_per_node
    return Demand(
        gpus=gpus,
        nodes=nodes,
        most_nodes=most_nodes,
        tasks=0 if request.ntasks_per_gpu else tasks,
        least_tasks_per_node=(request.ntasks_per_node if is_exact else 0) or 1,
        most_tasks_per_node=request.ntasks_per_node,
        tasks_per_gpu=request.ntasks_per_gpu,
        cpus_per_task=cpus_per_task,
        cpus_per_gpu=max(request.cpus_per_gpu, request.ntasks_per_gpu * cpus_per_task),
        sockets=request.sockets_per_node,
        exclusive=request.exclusive,
        names_one_node=1 in (request.most_nodes or request.nodes, request.ntasks),
        segment=segment,
    )


def _check_combination(request: Request) -> None:
    if request.gpus_per_socket and not request.sockets_per_node:
        raise Refused("--gpus-per-socket needs --sockets-per-node.")
    if request.cpus_per_gpu and request.cpus_per_task:
        raise Refused("--cpus-per-gpu cannot go with --cpus-per-task.")
    if request.gpus_per_task and not (request.ntasks or request.gpus or (request.nodes and not request.most_nodes)):
        raise Refused("--gpus-per-task needs --ntasks, --gpus, or -N with one number.")
    if request.ntasks_per_gpu:
        if request.gpus_per_task or request.gpus_per_socket or request.ntasks_per_node:
            raise Refused("--ntasks-per-gpu cannot go with --gpus-per-task, --gpus-per-socket or --ntasks-per-node.")
        if not (request.ntasks or request.gpus or request.gpus_per_node):
            raise Refused("--ntasks-per-gpu needs --ntasks or a count of GPUs.")
        if request.ntasks % request.ntasks_per_gpu:
            raise Refused(f"--ntasks={request.ntasks} is no multiple of --ntasks-per-gpu={request.ntasks_per_gpu}.")


def _task_count(request: Request) -> int:
    if request.ntasks or not request.gpus_per_task:
        return request.ntasks
    gpu_type, per_task = request.gpus_per_task[0]
    if total := dict(request.gpus).get(gpu_type):
        return max(1, total // per_task)
    if not request.ntasks_per_node and dict(request.gpus_per_node).get(gpu_type, 0) > per_task:
        raise Refused("Each node runs one task, with fewer GPUs than the node is to give. Add --ntasks-per-node.")
    return (request.nodes or 1) * (request.ntasks_per_node or 1)


def _gpu_demands(request: Request, tasks: int) -> tuple[GpuDemand, ...]:
    options = [request.gpus, request.gpus_per_node, request.gpus_per_task, request.gpus_per_socket]
    types = list(dict.fromkeys(gpu_type for option in options for gpu_type, _ in option))
    if "" in types and len(types) > 1:
        raise Refused("GPUs are asked for both with and without a type. Name the type in every option, or in none.")
    by_tasks = tasks // request.ntasks_per_gpu if request.ntasks_per_gpu and len(types) <= 1 else 0
    demands = []
    for gpu_type in types or [""] * bool(by_tasks):
        total, per_node, per_task, per_socket = (dict(option).get(gpu_type, 0) for option in options)
        totals = {total, tasks * per_task, by_tasks} - {0}
        if len(totals) > 1:
            raise Refused(f"The tasks come to {tasks * per_task or by_tasks:,} GPUs, but --gpus asks for {total:,}.")
        by_socket = per_socket * request.sockets_per_node
        if per_node and by_socket and per_node != by_socket:
            raise Refused(f"The sockets come to {by_socket:,} GPUs a node, but --gpus-per-node asks for {per_node:,}.")
        demands.append(GpuDemand(gpu_type, max(totals, default=0), per_node or by_socket, per_task, per_socket))
    return tuple(demands)


def _node_counts(request: Request, gpus: tuple[GpuDemand, ...], tasks: int) -> tuple[int, int]:
    """The nodes wanted and the most allowed. With nothing to go by Slurm wants one, however many GPUs are asked for."""
    # sbatch lowers -N to the task count.
    nodes = min(request.nodes, request.ntasks or request.nodes)
    most = request.most_nodes or nodes
    if 0 < tasks < nodes:
        raise Refused(f"Every node must run a task, but -N asks for {nodes:,} and the GPUs make {tasks:,}.")
    for gpu in gpus:
        if gpu.total and nodes > gpu.total:
            raise Refused(f"Every node must give a GPU, but -N asks for {nodes:,} and the job has {gpu.total:,}.")
        if gpu.total and gpu.per_node:
            implied, rest = divmod(gpu.total, gpu.per_node)
            if rest or (nodes and not nodes <= implied <= most) or implied > (tasks or implied):
                raise Refused(
                    f"{count(gpu.total, 'GPU')} at {gpu.per_node:,} a node do not match "
                    f"{'a whole number of nodes' if rest else 'the count of nodes or tasks'}."
                )
            nodes = most = implied
    most = min(most or MAX_NODES, tasks or MAX_NODES, *(gpu.total for gpu in gpus if gpu.total), MAX_NODES)
    if not nodes:
        by_tasks = ceil_div(tasks, request.ntasks_per_node) if request.ntasks_per_node else 0
        nodes = min(most, max(1, len(request.nodelist), by_tasks))
    return nodes, max(nodes, most)
