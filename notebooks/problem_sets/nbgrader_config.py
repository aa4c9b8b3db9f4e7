"""nbgrader's settings for the problem sets. Run nbgrader in this directory."""

from secrets import token_hex

from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import NbGraderPreprocessor

# Name your course and term before the first release. It determines every student's data.
COURSE = "example-course"


class StudentReleasePreprocessor(NbGraderPreprocessor):
    """Substitute COURSE and clear `student_id` in each released cell."""

    def preprocess_cell(self, cell, resources, index):
        cell.source = cell.source.replace('"example-course"', repr(COURSE))
        cell.source = cell.source.replace('student_id = "example-student"', 'student_id = ""')
        return cell, resources


c = get_config()  # noqa: F821
c.CourseDirectory.course_id = COURSE
c.GenerateAssignment.preprocessors = [
    StudentReleasePreprocessor,
    *GenerateAssignment.preprocessors.default(),
]

c.Execute.timeout = 120
c.Execute.extra_arguments = [
    # Record the submission directory before a cell can change the working directory.
    "--IPKernelApp.exec_lines=import mlr_teach.exercises.students",
    # A submitted file must not be imported in place of a library.
    "--IPKernelApp.ignore_cwd=True",
]
# A skipped test raises no error and earns full marks. A random tag means that no cell is skipped.
c.Execute.skip_cells_with_tag = token_hex()
