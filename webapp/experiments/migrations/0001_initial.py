import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Experiment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120)),
                ("spec", models.TextField()),
                ("results", models.TextField(blank=True)),
                ("model_digest", models.CharField(blank=True, max_length=64)),
                ("upa", models.FloatField(null=True)),
                ("chance_upa", models.FloatField(null=True)),
                ("f1", models.FloatField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="experiments",
                        to="datasets.dataset",
                    ),
                ),
            ],
        ),
    ]
