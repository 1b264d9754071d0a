"""`upstander train --images`: build an image model."""

from collections.abc import Sequence
from pathlib import Path

from rich.progress import Progress, track

from upstander.classifiers.images.limits import UnreadableImageError
from upstander.classifiers.images.process import ImageProcess
from upstander.classifiers.onnx import import_keras
from upstander.classifiers.training.images.run import check_image_folder, train_model
from upstander.classifiers.training.images.samples import learnable
from upstander.cli.output import console, member_text, stderr
from upstander.cli.pictures import read_picture
from upstander.domain.label import Example
from upstander.domain.picture import Picture


def train_images(examples: Sequence[Example], out: Path) -> None:
    chosen = learnable(examples)
    import_keras()
    check_image_folder(out)
    read = _read(chosen)
    with Progress(console=stderr) as bars:
        bar = bars.add_task("Training the network", total=1)
        figures = train_model(read, out, lambda step: bars.update(bar, completed=step.done))
    console.print(
        f"Learnt from {figures.learnt:,} pictures. On the {figures.held_out:,} held out, ROC AUC is "
        f"{figures.auc:.2f}, and the network alone flags {figures.abusive_flagged:.0%} of the abusive ones "
        f"and {figures.harmless_flagged:.0%} of the harmless."
    )
    console.print(f"Wrote the model to {out}.", soft_wrap=True)
    console.print(f"To use it, set UPSTANDER_IMAGE_MODEL={out.resolve()}", soft_wrap=True)


def _read(examples: Sequence[Example]) -> list[tuple[Example, Picture]]:
    read = []
    with ImageProcess() as process:
        for example in track(examples, "Reading the pictures", console=stderr):
            assert example.image
            try:
                read.append((example, read_picture(process, example.image)))
            except UnreadableImageError as error:
                stderr.print(member_text(f"Left out {error}"), soft_wrap=True)
    return read
