import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120)),
                ("grid", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Experiment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("varied", models.JSONField(default=dict)),
                ("name", models.CharField(max_length=200)),
                ("notes", models.TextField(blank=True)),
                ("tags", models.CharField(blank=True, max_length=500)),
                ("starred", models.BooleanField(default=False)),
                ("archived", models.BooleanField(default=False)),
                ("results_digest", models.CharField(blank=True, max_length=64)),
                ("model_digest", models.CharField(blank=True, max_length=64)),
                ("curves_digest", models.CharField(blank=True, max_length=64)),
                ("model_title", models.CharField(blank=True, max_length=100)),
                ("test_basis", models.CharField(blank=True, max_length=16)),
                ("validation_basis", models.CharField(blank=True, max_length=60)),
                ("validation", models.FloatField(null=True)),
                ("upa", models.FloatField(null=True)),
                ("chance_upa", models.FloatField(null=True)),
                ("f1", models.FloatField(null=True)),
                ("spec", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="SavedRecipe",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120)),
                ("spec", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="ShareLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("expires", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Application",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("mapping", models.TextField(blank=True)),
                ("tiers", models.JSONField()),
                ("notes", models.JSONField(default=list)),
                ("elan", models.CharField(blank=True, max_length=64)),
                ("textgrid", models.CharField(blank=True, max_length=64)),
                ("csv", models.CharField(blank=True, max_length=64)),
                (
                    "data",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="applications",
                        to="datasets.snapshot",
                    ),
                ),
            ],
        ),
    ]
