from pydantic import Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route, job_with, upload_body
from routines.common.uploads import queue_upload
from routines.plan_import.importing import MAX_BYTES
from routines.plan_import.jobs import PlanUpload, import_plan
from routines.plans.schemas import PlanDocument


class ImportedPlan(PlanDocument):
    left_out: list[str] | None = Field(None, description="Only if something was.")
    days: list[PlanDocument] | None = Field(None, description="Only for a file of several days.")


class PlanImportView(ApiView):
    parser_classes = [MultiPartParser]
    max_file_bytes = MAX_BYTES

    @job_route(
        upload_body(**PlanUpload.form_fields()),
        job_with("PlanImportJob", ImportedPlan, kind=import_plan),
        tags=["plans"],
    )
    def post(self, request: Request, user_id: str) -> Response:
        """Import an older plan from JSON, Markdown or prose. The result is its first day."""
        file, fields = self.upload(), self.parse(PlanUpload)
        job = queue_upload(import_plan, fields, file, actor=self.actor, member=self.member)
        return JobResponse(job)
