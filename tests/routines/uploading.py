from django.core.files.uploadedfile import SimpleUploadedFile


def upload(api, path, content, **fields):
    """Send a file to one of Ada's import routes, and return the ended job."""
    file = SimpleUploadedFile("upload", content.encode() if isinstance(content, str) else content)
    return api.job(f"/api/user/ada/{path}/import", {"file": file, **fields}, format="multipart")
